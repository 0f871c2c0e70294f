% A Hamiltonian cycle on the nodes 1..n.
include "all_different.mzn";
include "circuit.mzn";

int: n;
array[1..n] of set of int: moves;  % the nodes that can follow each node
array[int] of set of int: places;  % with clues, the nodes that can be at each position; else []
bool: tuned;

array[1..n] of var 1..n: next;
constraint forall(node in 1..n)(next[node] in moves[node]);
constraint if tuned then circuit(next) :: domain else circuit(next) endif;

array[index_set(places)] of var 1..n: at;
constraint forall(position in index_set(places))(
    at[position] in places[position] /\ next[at[position]] = at[position mod n + 1]
);
constraint if tuned then all_different(at) :: domain else all_different(at) endif;

solve :: if tuned then int_search(at ++ next, first_fail, indomain_min) else seq_search([]) endif
    satisfy;
