"""Training, and measuring and explaining what was learned."""
