"""What an enabled plugin reads. It gives what a command prints, and is kept and searched in the same way."""
