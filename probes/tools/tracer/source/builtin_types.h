// CUPTI's headers include CUDA's file of this name but use nothing of it, and in a wheel it lacks files of its own.
