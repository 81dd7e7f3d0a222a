"""What a world is made of: plain, checked records that know nothing of drawing."""
