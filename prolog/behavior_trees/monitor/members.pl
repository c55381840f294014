:- module(bt_monitor_members,
          [ must_not_read_others/3      % +When, +Model, +Monitor
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module('../verify/messages', [in_specification/3]).

/** <module> Propositions that read other members of a population, by of/2 or within/1

Only a declared monitor runs among the members, and even that keeps no copy of them.
*/

%!  must_not_read_others(+When, +Model, +Monitor) is det.
%
%   When is `start` for what `before/1` reads, or `any`.

must_not_read_others(When, Model, monitor(Spec, _, Problem, _, _)) :-
    arg(3, Problem, Tests),
    get_dict(variables, Model, Variables),
    length(Variables, Count),
    foldl(add_if_sensing, Variables, [], AtEnd),
    findall(Id, ( member(Own, AtEnd), Id is Count + Own ), AtStart),
    (   (   loads(Tests, AtStart)
        ;   senses(Tests, AtEnd),
            ( When == any ; has_part(Spec, before(Part)), names_others(Part) )
        )
    ->  reason(When, Why),
        Error = error(domain_error(proposition, Spec), context(_, Why)),
        in_specification(Model, Spec, throw(Error))
    ;   true
    ).

reason(any, 'only a declared monitor can read other members').
reason(start, 'before/1 cannot read other members; use previous/1').

add_if_sensing(variable(Id, _, _, Storage, _, Definition), Ids0, Ids) :-
    (   Storage == derived,
        senses(Definition, Ids0)
    ->  Ids = [Id|Ids0]
    ;   Ids = Ids0
    ).

senses(IR, Ids) :-
    (   has_part(IR, load(of(_, _), _))
    ;   has_part(IR, within(_, _))
    ;   loads(IR, Ids)
    ).

loads(IR, Ids) :-
    Ids \== [],
    has_part(IR, load(Id, _)),
    memberchk(Id, Ids).

names_others(Expression) :-
    ( has_part(Expression, of(_, _)) ; has_part(Expression, within(_)) ).

has_part(Term, Pattern) :-
    sub_term(Part, Term),
    subsumes_term(Pattern, Part),
    Pattern = Part.
