"""The wire shapes of Dify's service API."""
