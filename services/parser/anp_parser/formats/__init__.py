"""The containers that data comes in: each turns bytes into sheets of lines, or into JSON values."""
