"""Reading and changing files on disk, atomically and durably."""
