"""The routes that need more of the gateway than passing a request on to its service."""
