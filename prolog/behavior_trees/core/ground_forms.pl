:- module(bt_core_ground_forms,
          [ ground_form/2,              % +Term, -Stored
            original/2                  % +Stored, -Term
          ]).
:- use_module(limits, [must_be_storable/1]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(terms), [mapsubterms/3, term_size/2]).

/** <module> Any term as a ground one that can be written and read back

A stored term is `term(Ground)`, or `open(Count, Ground)` with `'$variable'(N)` for each of its
variables. In Ground a dict is `'$dict'(Tag, Pairs)`, since a compound cannot be read as a tag, and
a term that looks like one of these forms is `'$compound'(Name, Arguments)`.
*/

%!  ground_form(+Term, -Stored) is det.
%
%   @error permission_error(save, Type, Handle) for a stream or the like.

ground_form(Term, Stored) :-
    must_be_storable(Term),
    (   sub_term(Handle, Term),
        blob(Handle, Type),
        \+ memberchk(Type, [text, ucs_text, reserved_symbol])
    ->  throw(error(permission_error(save, Type, Handle),
                    context(_, 'it could not be read back')))
    ;   ground(Term)
    ->  Stored = term(Term)
    ;   copy_term_nat(Term, Copy),
        mapsubterms(escaped, Copy, Ground),
        numbervars(Ground, 0, Count, [functor_name('$variable')]),
        Stored = open(Count, Ground)
    ).

escaped(Dict, Escaped), is_dict(Dict) =>
    dict_pairs(Dict, Tag, Pairs),
    mapsubterms(escaped, Pairs, Inner),
    Escaped = '$dict'(Tag, Inner).
escaped(Term, Escaped), compound(Term), compound_name_arguments(Term, Name, Arguments),
        memberchk(Name, ['$variable', '$dict', '$compound']) =>
    mapsubterms(escaped, Arguments, Inner),
    Escaped = '$compound'(Name, Inner).
escaped(_, _) => fail.

%!  original(+Stored, -Term) is semidet.

original(term(Term), Term).
original(open(Count, Ground), Term) :-
    integer(Count),
    term_size(Ground, Size),
    between(1, Size, Count),
    functor(Variables, variables, Count),
    mapsubterms(unescaped(Variables), Ground, Term).

unescaped(Variables, '$variable'(N), Variable) :-
    integer(N),
    Position is N + 1,
    Position > 0,
    arg(Position, Variables, Variable).
unescaped(Variables, '$dict'(Tag0, Pairs0), Dict) :-
    mapsubterms(unescaped(Variables), Tag0-Pairs0, Tag-Pairs),
    dict_pairs(Dict, Tag, Pairs).
unescaped(Variables, '$compound'(Name, Arguments0), Term) :-
    mapsubterms(unescaped(Variables), Arguments0, Arguments),
    compound_name_arguments(Term, Name, Arguments).
