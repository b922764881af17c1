#pragma once
struct Square {
  explicit Square(int side = 0);
  [[nodiscard]] int area(const int *) const;
  int area(const int*);
  friend Square operator+(const Square&, const Square&);
  int side;
};
