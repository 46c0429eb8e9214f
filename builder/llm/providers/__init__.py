"""The providers that stand on the makers' SDKs. Each SDK takes about a second to import, so it waits for first use."""
