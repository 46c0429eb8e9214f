"""Connects steps to external systems over HTTP, SMTP, SQL and MCP, and simulates those systems in tests."""
