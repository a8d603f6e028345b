"""The `verger` command: it starts services, and is otherwise an HTTP client."""
