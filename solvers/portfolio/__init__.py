"""The methods among which `auto` shares its time."""
