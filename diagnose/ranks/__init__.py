"""Jobs of many ranks: each rank reduces its own evidence, and one diagnosis comes out."""
