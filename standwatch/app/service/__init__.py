"""`serve`: a supervisor that keeps the store and the outputs, and a worker that watches."""
