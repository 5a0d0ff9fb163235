"""The MCP door: one server, for stdio and for HTTP."""
