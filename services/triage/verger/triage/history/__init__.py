"""Reading the ledger, and taking its entries back."""
