"""The answer to the client's question: the rule that decides it, and its sentences."""
