:- module(bt_behaverify_listing,
          [ list_definition/4           % +Libraries, +Name, +Root, +Options
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [member/2]).

/** <module> A translated model as Prolog source

portray_clause/1 and print_term/2 indent by the width of every enclosing functor, which pushes a
tree of a few levels off the page. Here each level takes two columns.
*/

%!  list_definition(+Libraries:list, +Name, +Root, +Options:list) is det.

list_definition(Libraries, Name, Root, Options) :-
    format(":- use_module(library(behavior_trees)).~n"),
    forall(member(Library, Libraries),
           format(":- use_module(library(behavior_trees/~w)).~n", [Library])),
    format("~n:- "),
    \+ \+ ( numbervars(Name, 0, _),
            lay_out(define_tree(Name, Root, Options), 999, 0)
          ),
    format(".~n").

%   lay_out(+Term, +Priority, +Indent) writes Term from the current column.

lay_out(Term, Priority, Indent) :-
    line_position(current_output, Column),
    Room is max(20, 96 - Column),
    (   compound(Term),
        \+ fits(Term, Room)
    ->  break_up(Term, Indent)
    ;   write_inline(Term, Priority)
    ).

fits(Term, Room) :-
    \+ holds_children(Term),
    smaller(Term, Room, _),
    with_output_to(string(Text), write_inline(Term, 999)),
    string_length(Text, Length),
    Length =< Room.

holds_children(named(_, Node)) :-
    compound(Node),
    arg(_, Node, Below),
    ( Below = [named(_, _)|_] ; Below = named(_, _) ).

%   Gives up on a large term without writing all of it.
smaller(Term, Room0, Room) :-
    Room1 is Room0 - 1,
    Room1 >= 0,
    (   compound(Term)
    ->  compound_name_arguments(Term, _, Arguments),
        foldl(smaller, Arguments, Room1, Room)
    ;   Room = Room1
    ).

break_up(Term, Indent) :-
    Inner is Indent + 2,
    (   is_list(Term)
    ->  items(Term, Indent)
    ;   Term = (Target := Value)
    ->  write_inline(Target, 699),
        write(' := '),
        lay_out(Value, 799, Indent)
    ;   control(Term, _, _, _)
    ->  write('('),
        new_line(Inner),
        chain(Term, Inner),
        new_line(Indent),
        write(')')
    ;   compound_name_arguments(Term, Name, [First|Others]),
        format("~q(", [Name]),
        lay_out(First, 999, Indent),
        forall(member(Argument, Others), ( write(', '), lay_out(Argument, 999, Indent) )),
        write(')')
    ).

items(Items, Indent) :-
    Inner is Indent + 2,
    write('['),
    foldl(item(Inner), Items, '', _),
    new_line(Indent),
    write(']').

%   Plain values share lines; anything else has its own.
item(Indent, Item, Separator, ',') :-
    write(Separator),
    (   atomic(Item),
        Separator \== '',
        line_position(current_output, Column),
        Column < 80
    ->  write(' ')
    ;   new_line(Indent)
    ),
    lay_out(Item, 999, Indent).

control((Left, Right), ',', Left, Right).
control((Left ; Right), ;, Left, Right).
control((Left -> Right), ->, Left, Right).

chain(Term, Indent) :-
    control(Term, Operator, Left, Right),
    link(Operator, Left, Indent),
    (   Operator == (->)
    ->  write(' -> '),
        lay_out(Right, 999, Indent)
    ;   ( Operator == (;) -> new_line(Indent), write('; ') ; write(','), new_line(Indent) ),
        (   functor(Right, Operator, 2)
        ->  chain(Right, Indent)
        ;   lay_out(Right, 999, Indent)
        )
    ).

link(;, (Condition -> Then), Indent) :-
    !,
    chain((Condition -> Then), Indent).
link(_, Term, Indent) :-
    lay_out(Term, 999, Indent).

new_line(Indent) :-
    nl,
    tab(min(Indent, 60)).

write_inline(Term, Priority) :-
    (   compound(Term),
        Term =.. [Operator, Left, Right],
        current_op(Own, Type, Operator),
        operand_priorities(Type, Own, LeftPriority, RightPriority)
    ->  ( Own > Priority -> write('(') ; true ),
        write_inline(Left, LeftPriority),
        ( Operator == (',') -> write(', ') ; format(" ~w ", [Operator]) ),
        write_inline(Right, RightPriority),
        ( Own > Priority -> write(')') ; true )
    ;   write_term(Term, [ quoted(true), numbervars(true), spacing(next_argument),
                           priority(Priority), portray_goal(spaced) ])
    ).

spaced(Term, Options) :-
    compound(Term),
    compound_name_arity(Term, Operator, 2),
    current_op(_, Type, Operator),
    operand_priorities(Type, 0, _, _),
    memberchk(priority(Priority), Options),
    write_inline(Term, Priority).

operand_priorities(xfx, Own, Below, Below) :- Below is Own - 1.
operand_priorities(xfy, Own, Below, Own) :- Below is Own - 1.
operand_priorities(yfx, Own, Own, Below) :- Below is Own - 1.
