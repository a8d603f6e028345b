"""What people and agents do to notes. Each handler plans; `core.writer` carries the plan out."""
