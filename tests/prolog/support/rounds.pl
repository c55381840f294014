:- module(rounds,
          [ rounds/2                    % +Usual, -Rounds
          ]).

/** <module> How long the seeded random tests run
*/

%!  rounds(+Usual:positive_integer, -Rounds:positive_integer) is det.
%
%   Rounds is the value of the environment variable `BT_FUZZ_ROUNDS`, or else Usual.

rounds(Usual, Rounds) :-
    (   getenv('BT_FUZZ_ROUNDS', Text)
    ->  atom_number(Text, Rounds)
    ;   Rounds = Usual
    ).
