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

%   As writeq/1, but with spaces around operators.
write_inline(Term, Priority) :-
    (   is_list(Term)
    ->  write('['), arguments(Term), write(']')
    ;   operation(Term, Own, Writer)
    ->  ( Own > Priority -> write('('), call(Writer), write(')') ; call(Writer) )
    ;   compound(Term),
        Term \= '$VAR'(_)
    ->  compound_name_arguments(Term, Name, Arguments),
        format("~q(", [Name]), arguments(Arguments), write(')')
    ;   atom(Term),
        current_op(_, _, Term)
    ->  format("(~q)", [Term])
    ;   writeq(Term)
    ).

arguments(Terms) :-
    foldl(argument, Terms, '', _).

argument(Term, Separator, ', ') :-
    write(Separator),
    write_inline(Term, 999).

operation(\+ Operand, 900, ( write('\\+ '), write_inline(Operand, 900) )).
operation(Term, Own, infix(Operator, Left, LeftPriority, Right, RightPriority)) :-
    compound(Term),
    compound_name_arguments(Term, Operator, [Left, Right]),
    current_op(Own, Type, Operator),
    Below is Own - 1,
    memberchk(Type-LeftPriority-RightPriority, [xfx-Below-Below, xfy-Below-Own, yfx-Own-Below]).

infix(Operator, Left, LeftPriority, Right, RightPriority) :-
    write_inline(Left, LeftPriority),
    ( Operator == (',') -> write(', ') ; format(" ~w ", [Operator]) ),
    write_inline(Right, RightPriority).
