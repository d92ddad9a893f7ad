"""What people see: tables, HTML and progress."""
