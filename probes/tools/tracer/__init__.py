"""The built-in tracer: a C library on CUPTI, how it is built, and the reader of its files."""
