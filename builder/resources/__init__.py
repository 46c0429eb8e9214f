"""What a workspace holds for its workflows to use."""
