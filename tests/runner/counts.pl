:- module(bt_test_counts,
          [ add_counts/3,               % +Counts1, +Counts2, -Sum
            print_counts/1,             % +Counts
            read_counts/2,              % +Output, -Counts
            complaints/1                % -Count
          ]).
:- use_module(library(lists), [member/2, reverse/2]).

/** <module> The line in which a test process reports counts(Passed, Failed, Skipped)
*/

%!  add_counts(+Counts1, +Counts2, -Sum) is det.

add_counts(counts(P1, F1, S1), counts(P2, F2, S2), counts(P, F, S)) :-
    P is P1 + P2,
    F is F1 + F2,
    S is S1 + S2.

%!  print_counts(+Counts) is det.

print_counts(counts(Passed, Failed, Skipped)) :-
    format("~N~d passed, ~d failed, ~d skipped~n", [Passed, Failed, Skipped]).

%!  read_counts(+Output:string, -Counts) is semidet.
%
%   Counts is from the last line of Output that print_counts/1 wrote.

read_counts(Output, counts(Passed, Failed, Skipped)) :-
    split_string(Output, "\n", "", Lines),
    reverse(Lines, LastFirst),
    member(Line, LastFirst),
    split_string(Line, " ", ",", [P, "passed", F, "failed", S, "skipped"]),
    number_string(Passed, P),
    number_string(Failed, F),
    number_string(Skipped, S),
    !.

%!  complaints(-Count:nonneg) is det.
%
%   Count is the number of errors and warnings that this process has printed.

complaints(Count) :-
    statistics(errors, Errors),
    statistics(warnings, Warnings),
    Count is Errors + Warnings.
