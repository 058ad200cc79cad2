"""Reading bytes as text, whatever program wrote them."""
