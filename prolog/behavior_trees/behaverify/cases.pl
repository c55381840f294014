:- module(bt_behaverify_cases,
          [ first_match/3               % +Cases, +Default, -Expression
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/3, nth0/3]).
:- use_module(library(pairs), [pairs_keys/2, pairs_values/2]).
:- use_module(functions, [conditional/4]).

:- set_prolog_flag(optimise, true).

/** <module> Lists of cases as conditional expressions

Some models hold a controller as a table of many thousands of cases, each a box such as
`(x =:= 3, 2 =< y, y =< 7)`. Trying them in turn would dominate model checking, so a long list is
split like a k-d tree, on one variable after another. A case that lies on both sides of a split goes
into both halves, and the order of cases is kept.
*/

%!  first_match(+Cases:list(pair), +Default, -Expression) is det.
%
%   Expression has the value of the first `Condition-Value` whose condition holds.

first_match(Cases, Default, Expression) :-
    length(Cases, Count),
    (   long(Count),
        atomic(Default)
    ->  maplist(boxed, Cases, Boxed),
        Boxed = [Box-_|_],
        pairs_keys(Box, All),
        sort(All, Keys),
        Copies is Count // 2,
        decision(Boxed, Keys, Copies, Default, Expression)
    ;   chain(Cases, Default, Expression)
    ).

long(Count) :-
    Count > 48.

chain([], Default, Default).
chain([Condition-Then|Cases], Default, Expression) :-
    chain(Cases, Default, Else),
    conditional(Condition, Then, Else, Expression).

%   A box lists what a condition implies: Key-from(Low) and Key-to(High).
boxed(Condition-Value, Box-(Condition-Value)) :-
    bounds(Condition, Box, []).

bounds((First, Second)) -->
    !,
    bounds(First),
    bounds(Second).
bounds(Test) -->
    (   { compound(Test), compound_name_arguments(Test, Operator, [Left, Right]) },
        (   { atom(Left), integer(Right) }
        ->  bound(Operator, Left, from(Right), to(Right))
        ;   { integer(Left), atom(Right) },
            bound(Operator, Right, to(Left), from(Left))
        )
    ->  []
    ;   []
    ).

bound(=:=, Key, Above, Below) --> [Key-Above, Key-Below].
bound(>=, Key, Above, _) --> [Key-Above].
bound(=<, Key, _, Below) --> [Key-Below].

%   Copies is how many more times a case may be duplicated, which keeps the result linear in size.
decision(Boxed, Keys, Copies, Default, Expression) :-
    length(Boxed, Count),
    (   long(Count),
        append(Tried, [Key|Untried], Keys),
        split(Boxed, Key, Pivot, Lower, Upper),
        length(Lower, LowerCount),
        length(Upper, UpperCount),
        4 * max(LowerCount, UpperCount) =< 3 * Count,
        Left is Copies - (LowerCount + UpperCount - Count),
        Left >= 0
    ->  append(Tried, [Key], Last),
        append(Untried, Last, Rotated),
        Share is Left // 2,
        decision(Lower, Rotated, Share, Default, Then),
        decision(Upper, Rotated, Share, Default, Else),
        Expression = (Key < Pivot -> Then ; Else)
    ;   pairs_values(Boxed, Cases),
        chain(Cases, Default, Expression)
    ).

split(Boxed, Key, Pivot, Lower, Upper) :-
    starts(Boxed, Key, Starts),
    msort(Starts, Sorted),
    length(Sorted, Count),
    Middle is Count // 2,
    nth0(Middle, Sorted, Pivot),
    sides(Boxed, Key, Pivot, Lower, Upper).

starts([], _, []).
starts([Box-_|Boxed], Key, Starts) :-
    ( memberchk(Key-from(Low), Box) -> Starts = [Low|More] ; Starts = More ),
    starts(Boxed, Key, More).

sides([], _, _, [], []).
sides([Case|Boxed], Key, Pivot, Lower0, Upper0) :-
    Case = Box-_,
    ( memberchk(Key-from(Low), Box), Low >= Pivot -> Lower0 = Lower ; Lower0 = [Case|Lower] ),
    ( memberchk(Key-to(High), Box), High < Pivot -> Upper0 = Upper ; Upper0 = [Case|Upper] ),
    sides(Boxed, Key, Pivot, Lower, Upper).
