"""What people and agents do to notes. Each handler plans, and `writing/` carries the plan out."""
