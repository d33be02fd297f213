"""What every program's reader builds on: lines, numbers, headings, tables and labelled numbers."""
