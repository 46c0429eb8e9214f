"""What the model steps share: who answers them, how they are asked, and the agent's tools."""
