"""What people see: text for the terminal, the live view and the HTML report."""
