"""Merging vaults: reading them, planning where each file goes, and carrying that out."""
