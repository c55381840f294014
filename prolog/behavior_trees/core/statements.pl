:- module(bt_core_statements,
          [ native_kind//4,             % +Leaf, +NodeId, +Scope, -Kind
            block//4                    % +Statements, +NodeId, +Scope, -IRs
          ]).
:- use_module(assignments, [assignment/4, about_variable/2]).
:- use_module(declarations, [stored_variable//6]).
:- use_module(expressions, [expression/3, expression_ir/4, loop_range/5]).
:- use_module(scope,
              [ declare/4, restricted/3, scope_entry/3, scope_setting/3, with_setting/4,
                unqualified/4, must_be_writable/2
              ]).
:- use_module(values, [kept/4]).
:- use_module(library(error), [existence_error/2, must_be/2, type_error/2]).

/** <module> The type checker of native leaves

A statement becomes one of:

  | assign(Id, Sort, Offset, IRs) | Stores the values in variable Id from Offset on |
  | fill(Id, Sort, IR)            | Evaluates IR for each element |
  | let(N, IR)                    | Sets temporary(N) |
  | cases(Tests, Blocks)          | There is one block more than there are tests |
  | for(Range, Block)             | For the ranges see expressions.pl |
  | spawn(Block), die(Member)     | |

The nonterminals list what the statements declare, as declarations.pl describes, and
`temporary(N)` for each `let`. The caller numbers these afterwards.
*/

%!  bt_extension:statement(+Statement, +Scope, -IR) is semidet.
%
%   Hook by which a library adds a statement.

:- multifile bt_extension:statement/3.

%!  native_kind(+Leaf, +NodeId:integer, +Scope, -Kind)// is det.

native_kind(check(Test), _, Scope, check(IR)) -->
    { expression_ir(boolean, Scope, Test, IR) }.
native_kind(environment_check(Test), Id, Scope0, Kind) -->
    { restricted(environment_check, Scope0, Scope) },
    native_kind(check(Test), Id, Scope, Kind).
native_kind(update(Statements), Id, Scope, Kind) -->
    native_kind(update(Statements, success), Id, Scope, Kind).
native_kind(update(Statements, Status), Id, Scope0, update(IRs, StatusIR)) -->
    { must_be(list, Statements) },
    statements(Statements, Id, Scope0, Scope, IRs, []),
    { expression_ir(status, Scope, Status, StatusIR) }.

%!  block(+Statements, +NodeId:integer, +Scope, -IRs:list)// is det.
%
%   Statements is a list or a single statement. Its names end with it.

block(Statements, Id, Scope, IRs) -->
    statements([Statements], Id, Scope, _, IRs, []).

statements([], _, Scope, Scope, IRs, IRs) -->
    [].
statements([Statement|Statements], Id, Scope0, Scope, IRs0, IRs) -->
    { must_be(nonvar, Statement) },
    statement(Statement, Id, Scope0, Scope1, IRs0, IRs1),
    statements(Statements, Id, Scope1, Scope, IRs1, IRs).

statement(Target := Expression, _, Scope, Scope, [IR|IRs], IRs) -->
    !,
    { target_variable(Scope, Target, Name),
      about_variable(Name, ( expression(Scope, Target, Place),
                             assignment(Scope, Place, Expression, IR)
                           ))
    }.
statement(let(Name, Expression), _, Scope0, Scope, [let(N, IR)|IRs], IRs) -->
    !,
    [temporary(N)],
    { expression(Scope0, Expression, Value),
      (   kept(Value, temporary(N), IR, Kept)
      ->  true
      ;   type_error(scalar, Expression)
      ),
      declare(Name, value(Kept), Scope0, Scope)
    }.
statement(local(Name, Type, Initial), Id, Scope0, Scope, IRs, IRs) -->
    !,
    stored_variable(Name, variable(_, local(Id, Name), local, persistent, _, _), Type, Initial,
                    Scope0, Scope).
statement(for(Name, Range, Statements), Id, Scope, Scope, [for(RangeIR, Block)|IRs], IRs) -->
    !,
    { loop_range(Name, Range, Scope, Inner, RangeIR) },
    block(Statements, Id, Inner, Block).
statement(spawn(Statements), Id, Scope, Scope, [spawn(Block)|IRs], IRs) -->
    !,
    { must_not_be_spawning(Scope, spawn),
      with_setting(spawning, true, Scope, Inner)
    },
    block(Statements, Id, Inner, Block).
statement(die, _, Scope, Scope, [die(self)|IRs], IRs) -->
    !,
    { must_not_be_spawning(Scope, die) }.
statement(die(Member), _, Scope, Scope, [die(IR)|IRs], IRs) -->
    !,
    { must_not_be_spawning(Scope, die),
      expression_ir(integer, Scope, Member, IR)
    }.
statement(Conditional, Id, Scope, Scope, [cases(Tests, Blocks)|IRs], IRs) -->
    { first_case(Conditional, _, _, _) },
    !,
    cases(Conditional, Id, Scope, Tests, Blocks).
statement(Statements, Id, Scope0, Scope, IRs0, IRs) -->
    { is_list(Statements) },
    !,
    statements(Statements, Id, Scope0, Scope, IRs0, IRs).
statement(Statement, _, Scope, Scope, [IR|IRs], IRs) -->
    { bt_extension:statement(Statement, Scope, IR) },
    !.
statement(Other, _, _, _, _, _) -->
    { type_error(statement, Other) }.

must_not_be_spawning(Scope, Statement) :-
    (   scope_setting(Scope, spawning, true)
    ->  throw(error(permission_error(nest, statement, Statement), details([inside_spawn])))
    ;   true
    ).

cases(Conditional, Id, Scope, [Test|Tests], [Block|Blocks]) -->
    { first_case(Conditional, If, Then, Else) },
    !,
    { expression_ir(boolean, Scope, If, Test) },
    block(Then, Id, Scope, Block),
    cases(Else, Id, Scope, Tests, Blocks).
cases(Default, Id, Scope, [], [Block]) -->
    block(Default, Id, Scope, Block).

first_case((If0 -> Then0 ; Else0), If, Then, Else) => If = If0, Then = Then0, Else = Else0.
first_case((If0 -> Then0), If, Then, Else) => If = If0, Then = Then0, Else = [].
first_case(_, _, _, _) => fail.

target_variable(Scope, nth0(_, Array), Name) => target_variable(Scope, Array, Name).
target_variable(Scope, nth1(_, Array), Name) => target_variable(Scope, Array, Name).
target_variable(Scope, of(_, Key), Name) => target_variable(Scope, Key, Name).
target_variable(Scope0, Target, Key) =>
    unqualified(Scope0, Target, Scope, Name),
    Key = Target,
    (   scope_entry(Scope, Name, variable(Variable))
    ->  must_be_writable(Scope, Variable)
    ;   scope_entry(Scope, Name, value(_))
    ->  throw(error(permission_error(write, blackboard_variable, Name), details([read_only])))
    ;   existence_error(blackboard_variable, Key)
    ).
