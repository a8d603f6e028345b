"""Makes every change to a vault: one at a time in each, vaults in parallel."""
