"""What every effect shares: arguments, colours, the canvas, threads and the CPU."""
