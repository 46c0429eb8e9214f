"""What an operator sees of a process: its log and its meters."""
