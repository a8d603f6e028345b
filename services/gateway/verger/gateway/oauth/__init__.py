"""OAuth 2.1, by which an MCP client gets an agent's token with a person's consent."""
