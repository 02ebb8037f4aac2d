"""One run inside a job, which the job does not notice."""
