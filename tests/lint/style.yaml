# Two rules of style, as queries that clang-tidy 22 runs on the trees that it has parsed anyway.
InheritParentConfig: true
Checks: custom-*
CustomChecks:
  - Name: ternary-as-statement
    Query: |
      let ternary expr(ignoringImplicit(ignoringParens(conditionalOperator().bind("ternary"))))
      match compoundStmt(forEach(ternary))
      match switchCase(has(ternary))
      match ifStmt(eachOf(hasThen(ternary), hasElse(ternary)))
      match forStmt(hasBody(ternary))
      match cxxForRangeStmt(hasBody(ternary))
      match whileStmt(hasBody(ternary))
      match explicitCastExpr(hasDestinationType(voidType()), hasSourceExpression(ternary))
      match returnStmt(hasReturnValue(expr(hasType(voidType()), ternary)))
    Diagnostic:
      - { BindName: ternary, Level: Warning, Message: "a ternary is used as a statement; write if and else" }
  # The step of a for loop may advance several variables. A fold over a pack is this operator only once instantiated.
  - Name: comma-for-sequence
    Query: |
      let same equalsBoundNode("comma")
      let step forStmt(hasIncrement(expr(anyOf(same, hasDescendant(expr(same))))))
      let written expr(expr().bind("comma"), unless(isInTemplateInstantiation()), unless(hasAncestor(step)))
      match binaryOperator(hasOperatorName(","), written)
      match cxxOperatorCallExpr(hasOverloadedOperatorName(","), written)
    Diagnostic:
      - { BindName: comma, Level: Warning, Message: "the comma operator sequences two actions; write two statements" }
