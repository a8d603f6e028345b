"""Who is calling: tokens, browser sessions, and the checks on both."""
