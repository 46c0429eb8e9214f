"""Defines the requests and responses of Dify's service API."""
