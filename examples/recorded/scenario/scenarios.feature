Feature: A customer places an order, and the merchant is told by webhook

  @S-3 @happy-path @medium
  Scenario: One order reaches one merchant
    Given the merchant's server answers 200
    When a customer orders 2 items
    Then the server receives exactly one POST with the order's id

  @S-4 @error-path @medium
  Scenario: The merchant answers 500 once
    Given the merchant's server answers 500 and then 200
    When a customer places an order
    Then the server receives two POSTs, and no third

  @S-5 @error-path @high @unhandled
  Scenario: The merchant drops the connection without a reply
    Given the merchant's server closes the connection after it has read the request
    When a customer places an order
    Then the delivery is tried again and the customer gets the order's id

  @S-6 @edge-case @low
  Scenario: An order has 51 items
    Given the limit is 50 items
    When a customer orders 51 items
    Then the order is refused and no webhook is sent

  @S-7 @edge-case @medium @unhandled
  Scenario: An order has no items
    Given the cart is empty
    When a customer places the order
    Then the order is refused and no webhook is sent

  @S-8 @abuse-misuse @high @unhandled
  Scenario: A webhook's URL points into the shop's own network
    Given a merchant has registered an address that only the shop can reach
    When a customer places an order
    Then no request is sent to that address

  @S-1 @recovery @critical @unhandled
  Scenario: The shop dies between the commit and the webhook
    Given order 17 has been committed and no webhook has been sent
    When the shop's process is killed
    And the shop starts again
    Then the merchant receives order 17 after the restart

  @S-2 @recovery @high @unhandled
  Scenario: The merchant's server restarts for 20 seconds
    Given the merchant's server refuses connections for 20 seconds
    When a customer places an order
    Then the merchant receives the order once the server is back
