// reference: g++
#include "failing.h"

Ticket plain(bool fails) { Commit c{fails}; return Ticket(1); }
Ticket temporary(bool fails) { return Ticket(Commit{fails}.id()); }
Ticket forwarded(bool fails) { Commit c{fails}; return plain(false); }
Ticket chosen(bool fails) { Commit c{fails}; return fails ? Ticket(2) : Ticket(3); }
Ticket among(bool fails) { Ticket a(10); Commit c{fails}; Ticket b(11); return Ticket(4); }
Ticket copied(bool fails) { Ticket a(12), b(13); Commit c{fails}; if (fails) return a; return b; }
Ticket array(bool fails) { Commit c[2] = {{false}, {fails}}; return Ticket(6); }
struct Holder { Commit c; };
Ticket member(bool fails) { Holder h{{fails}}; return Ticket(7); }
Ticket early(bool fails) { { Commit c{fails}; } return Ticket(8); }
Ticket nested(bool fails) {
  for (int i = 0;; ++i) {
    switch (i) {
    case 1: { Commit c{fails}; return Ticket(9); }
    }
  }
}

int main() {
  both(plain); both(temporary); both(forwarded); both(chosen); both(among);
  both(copied); both(array); both(member); both(early); both(nested);
}
