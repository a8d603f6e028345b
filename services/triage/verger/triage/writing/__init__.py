"""The one mechanism behind every write: a plan is recorded, applied, committed and announced."""
