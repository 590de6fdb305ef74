"""What quiz platforms export, with a student a row, and what their gradebooks import."""
