:- module(spot,
          [ has_spot/0,
            spot_formula/2,             % +Formula, -Text
            spot_verdict/3              % +Text, +Word, -Verdict
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [append/3, member/2, nth1/3]).
:- use_module(library(process), [process_create/3, process_wait/2]).

/** <module> Ask Spot's ltlfilt, where it is on the PATH, when a prefix decides a formula
*/

%!  has_spot is semidet.

has_spot :-
    absolute_file_name(path(ltlfilt), _, [access(execute), file_errors(fail)]).

%!  spot_formula(+Formula, -Text:atom) is semidet.
%
%   Formula is about p, q and r. Fails if it has a past operator, which Spot lacks.

spot_formula(Formula, Text) :-
    (   atom(Formula)
    ->  Text = Formula
    ;   unbounded(Formula, Plain)
    ->  spot_formula(Plain, Text)
    ;   Formula =.. [Name|Operands],
        memberchk(Name-Format, [ (\+)-'!(~w)', (',')-'(~w) & (~w)', (;)-'(~w) | (~w)',
                                 implies-'(~w) -> (~w)', next-'X(~w)', always-'G(~w)',
                                 eventually-'F(~w)', until-'(~w) U (~w)', release-'(~w) R (~w)'
                               ]),
        maplist(spot_formula, Operands, Texts),
        format(atom(Text), Format, Texts)
    ).

unbounded(eventually(Low, High, F), until(Low, High, true, F)).
unbounded(always(Low, High, F), \+ until(Low, High, true, \+ F)).
unbounded(release(Low, High, F, G), \+ until(Low, High, \+ F, \+ G)).
unbounded(until(Low, High, F, G), Plain) :-
    (   Low-High == 0-inf
    ->  Plain = until(F, G)
    ;   High == 0
    ->  Plain = G
    ;   maplist(one_less, [Low, High], [From, To]),
        Later = (F, next(until(From, To, F, G))),
        ( Low == 0 -> Plain = (G ; Later) ; Plain = Later )
    ).

one_less(inf, Less) => Less = inf.
one_less(Bound, Less) => Less is max(0, Bound - 1).

%!  spot_verdict(+Text:atom, +Word:list(integer), -Verdict) is det.
%
%   The bits of a letter are p, q and r. Verdict is `Tick-holds` or `Tick-violated` for the shortest
%   prefix of Word that decides the formula, and else `pending`.

spot_verdict(Text, Word, Verdict) :-
    findall((Tick-Given)-Question,
            ( append([Letter|Letters], _, Word),
              length([Letter|Letters], Tick),
              prefix_formula([Letter|Letters], Prefix),
              spot_formula(Prefix, Start),
              member(Given-Sign, [holds-(!), violated-'']),
              format(atom(Question), '(~w) & ~w(~w)', [Start, Sign, Text])
            ),
            Questions),
    process_create(path(ltlfilt), ['--equivalent-to=0', '--format=%L'],
                   [stdin(pipe(In)), stdout(pipe(Out)), process(Process)]),
    forall(member(_-Question, Questions), writeln(In, Question)),
    close(In),
    call_cleanup(read_string(Out, _, Output), close(Out)),
    process_wait(Process, Status),
    must_be(oneof([exit(0), exit(1)]), Status),
    split_string(Output, "\n", "", [First|_]),
    (   number_string(Line, First)
    ->  nth1(Line, Questions, Verdict-_)
    ;   Verdict = pending
    ).

prefix_formula([], true).
prefix_formula([Letter|Letters], (P, Q, R, next(Rest))) :-
    maplist(literal(Letter), [0-p, 1-q, 2-r], [P, Q, R]),
    prefix_formula(Letters, Rest).

literal(Letter, Bit-Atom, Literal) :-
    ( getbit(Letter, Bit) =:= 1 -> Literal = Atom ; Literal = (\+ Atom) ).
