"""Builds prompts and calls models for the steps that use one."""
