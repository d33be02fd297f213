"""The few types and helpers that every folder shares."""
