:- module(bt_core_spelling,
          [ misspelt_condition/2,       % +Condition, -Meant
            warn_of_spelling/3          % +Model, +NodeId, +Meant
          ]).
:- use_module(errors, [node_place/3]).
:- use_module(library(apply), [exclude/3]).

/** <module> Notice a condition whose name is probably misspelt

A condition without a clause just fails, since clauses may come later. So a slip in its name would
go unseen. C++ asks here when a condition first fails.
*/

%!  misspelt_condition(+Condition, -Meant:atom) is semidet.
%
%   No clause of user_condition/1 could take a term of Condition's name, but one has the name Meant,
%   which is nearly the same.

misspelt_condition(Condition, Meant) :-
    name_of(Condition, Name),
    atom_length(Name, Length),
    Length > 3,                         % short names are all nearly the same
    \+ has_head_like(Condition),
    findall(Other, ( clause(behavior_trees:user_condition(Head), _), name_of(Head, Other) ), All),
    sort(All, Names),
    \+ memberchk(Name, Names),
    near_name(Names, Name, Meant).

has_head_like(Condition) :-
    functor(Condition, Name, Arity, Type),
    functor(Head, Name, Arity, Type),
    clause(behavior_trees:user_condition(Head), _).

name_of(Term, Name) :-
    callable(Term),
    functor(Term, Name, _, _).

% Names such as door1 and door2 are meant to differ.
near_name([Other|Others], Name, Meant) :-
    (   ( dwim_match(Name, Other) ; dwim_match(Other, Name) ; same_letters(Name, Other) ),
        \+ ( without_digits(Name, Codes), without_digits(Other, Codes) )
    ->  Meant = Other
    ;   near_name(Others, Name, Meant)
    ).

same_letters(One, Other) :-
    letters(One, Letters),
    letters(Other, Letters).

letters(Name, Letters) :-
    downcase_atom(Name, Lower),
    atom_codes(Lower, Codes),
    exclude(==(0'_), Codes, Letters).

without_digits(Name, Rest) :-
    atom_codes(Name, Codes),
    exclude(between(0'0, 0'9), Codes, Rest).

%!  warn_of_spelling(+Model, +NodeId:integer, +Meant:atom) is det.

warn_of_spelling(Model, Id, Meant) :-
    node_place(Model, Id, Place),
    print_message(warning, behavior_trees(misspelt(Place, Meant))).
