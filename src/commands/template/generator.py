"""Prints the input for a seed. The group's arguments follow the seed."""

import random
import sys

random.seed(int(sys.argv[1]))
largest = int(sys.argv[2]) if len(sys.argv) > 2 else 10
print(int(random.random() * largest), int(random.random() * largest))
