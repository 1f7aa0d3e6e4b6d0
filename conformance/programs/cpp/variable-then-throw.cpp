// reference: g++
#include "failing.h"

Ticket local(bool fails) { Ticket t(Commit{fails}.id()); return Ticket(1); }
Ticket make(const Commit &) { return Ticket(2); }
Ticket called(bool fails) { Ticket t = make(Commit{fails}); return Ticket(3); }
Ticket bound(bool fails) { const Ticket &t = make(Commit{fails}); return Ticket(4); }
struct Pair { Ticket a, b; };
Ticket pair(bool fails) { Pair p{Ticket(7), Ticket(Commit{fails}.id())}; return Ticket(8); }
Ticket array(bool fails) { Ticket a[2] = {Ticket(9), Ticket(Commit{fails}.id())}; return Ticket(10); }

int main() { both(local); both(called); both(bound); both(pair); both(array); }
