"""The built-in check of GPUs: a worker that measures through NVIDIA's libraries, and the reader of what it prints."""
