#pragma once

#include <utility>

namespace troupe::detail {

template <class T, class Tag>
class List;

/// Lets the object that derives from it be in one `List` with this tag. It leaves when destroyed.
template <class Tag>
class Link {
 public:
  Link() = default;
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link() { unlink(); }

  [[nodiscard]] bool is_linked() const noexcept { return next_ != nullptr; }

  void unlink() noexcept {
    if (next_ == nullptr) return;
    previous_->next_ = next_;
    std::exchange(next_, nullptr)->previous_ = previous_;
  }

 private:
  template <class, class>
  friend class List;

  Link* previous_ = nullptr;
  Link* next_ = nullptr;
};

/// A doubly linked list that neither owns nor allocates.
template <class T, class Tag = T>
class List {
 public:
  class Iterator {
   public:
    explicit Iterator(Link<Tag>* link) : link_(link) {}
    T& operator*() const { return static_cast<T&>(*link_); }
    void operator++() { link_ = link_->next_; }
    bool operator==(const Iterator&) const = default;

   private:
    Link<Tag>* link_;
  };

  List() noexcept { ends_.previous_ = ends_.next_ = &ends_; }
  List(const List&) = delete;
  List& operator=(const List&) = delete;
  ~List() {
    while (pop_front() != nullptr) {
    }
  }

  [[nodiscard]] bool empty() const noexcept { return ends_.next_ == &ends_; }
  [[nodiscard]] Iterator begin() const { return Iterator{ends_.next_}; }
  [[nodiscard]] Iterator end() const { return Iterator{ends_.previous_->next_}; }
  [[nodiscard]] T& back() const { return static_cast<T&>(*ends_.previous_); }

  /// Takes `item` out of the list that it was in.
  void push_back(T& item) noexcept {
    Link<Tag>& link = item;
    link.unlink();
    link.previous_ = ends_.previous_;
    link.next_ = &ends_;
    ends_.previous_->next_ = &link;
    ends_.previous_ = &link;
  }

  T* pop_front() noexcept {
    if (empty()) return nullptr;
    Link<Tag>* first = ends_.next_;
    ends_.next_ = std::exchange(first->next_, nullptr);
    ends_.next_->previous_ = &ends_;
    return static_cast<T*>(first);
  }

  /// Moves all of `other` to the end of this list.
  void splice(List& other) noexcept {
    if (other.empty()) return;
    other.ends_.next_->previous_ = ends_.previous_;
    other.ends_.previous_->next_ = &ends_;
    ends_.previous_->next_ = other.ends_.next_;
    ends_.previous_ = other.ends_.previous_;
    other.ends_.previous_ = other.ends_.next_ = &other.ends_;
  }

 private:
  Link<Tag> ends_;
};

}  // namespace troupe::detail
