"""Results for people: intervals, tables, figures and a page that holds them."""
